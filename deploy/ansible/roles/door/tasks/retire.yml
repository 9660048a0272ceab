---
- name: Look for the door's service
  ansible.builtin.stat:
    path: /etc/systemd/system/fanlight-door.service
  register: door_unit

- name: Ask how far the card is sealed
  ansible.builtin.import_tasks: ask_seal.yml

- name: Stop the door without losing a hit
  when: door_unit.stat.exists
  block:
    - name: The door stops, which stores its open passages
      ansible.builtin.systemd_service:
        name: fanlight-door
        state: stopped

    - name: The hub has every hit
      ansible.builtin.shell:
        cmd: |
          set -eo pipefail
          fanlight hub sync --json | grep '"refused": 0' >/dev/null || { echo "Some hits were not taken." >&2; exit 1; }
          own=$(fanlight people list --json | grep --count '"from_hub": false' || true)
          [ "$own" = 0 ] || { echo "The hub knows nothing of the $own people enrolled at this door." >&2; exit 1; }
        executable: /bin/bash
      when: not door_discard_hits | bool
      changed_when: true
  rescue:
    - name: The door runs again
      ansible.builtin.systemd_service:
        name: fanlight-door
        state: started
        no_block: "{{ door_sealing == 'locked' }}"
      failed_when: false

    - name: Refuse to wipe
      ansible.builtin.fail:
        msg: >-
          Nothing was wiped, because the door holds hits or people that no hub has:
          {{ ansible_failed_result.stderr | default('') }}
          Mend that, or export them and pass -e door_discard_hits=true.

- name: The hub no longer trusts the door
  when: door_hub != ''
  block:
    - name: Ask the hub which doors it has
      ansible.builtin.include_tasks: ask_hub.yml

    - name: Revoke its token
      ansible.builtin.command:
        argv: [fanlight, hub, doors, revoke, --, "{{ door_name }}"]
        expand_argument_vars: false
      delegate_to: "{{ door_hub or inventory_hostname }}"  # Ansible refuses an empty one even in a task that it skips
      when: not door_record.revoked | default(true)
      changed_when: true

    - name: The door hears of that, so the hub can record that it has erased its people
      ansible.builtin.command: fanlight hub sync
      changed_when: true
      failed_when: false

- name: The service is gone, and cannot come back at boot
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop:
    - /etc/systemd/system/multi-user.target.wants/fanlight-door.service
    - /etc/systemd/system/fanlight-door.service
    - /etc/systemd/system/fanlight-.service.d
    - /etc/systemd/system/fanlight-door.service.d
    - /etc/systemd/system/multi-user.target.wants/unseal-fanlight.service
    - /usr/local/bin/fanlight

- name: The door no longer waits for its key
  ansible.builtin.systemd_service:
    name: unseal-fanlight
    state: stopped
  when: door_sealing != 'unsealed'

- name: No key opens the card any more
  ansible.builtin.command: fanlight-seal destroy
  when: door_sealing != 'unsealed'
  changed_when: true

- name: Faces and secrets that are not sealed are overwritten
  ansible.builtin.command:
    cmd: find {{ item }} -type f -exec shred --force --iterations=1 --remove {} +
    removes: "{{ item }}"
  loop: [/var/lib/fanlight, /var/lib/fanlight.spare, /opt/fanlight/releases, /opt/fanlight/releases.spare]
  when: door_sealing in ['unsealed', 'converting']

- name: The folders are gone
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop:
    - /var/lib/fanlight
    - /var/lib/fanlight.spare
    - /opt/fanlight
    - /etc/fanlight/seal.json  # first, so that a run that is cut off here can be made again
    - /etc/fanlight
    - /etc/systemd/system/unseal-fanlight.service
    - /usr/local/sbin/fanlight-seal
    - /usr/local/lib/fanlight

- name: This machine forgets the door's key and password
  ansible.builtin.file:
    path: "{{ door_secrets_folder }}/{{ inventory_hostname }}.{{ item }}"
    state: absent
  loop: [key, password]
  delegate_to: localhost
  vars:
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"

- name: Forget the service
  ansible.builtin.systemd_service:
    daemon_reload: true

- name: The card is told to discard its free blocks, if it is a kind that can
  ansible.builtin.shell: sync && fstrim --quiet-unsupported /
  changed_when: false
  failed_when: false
