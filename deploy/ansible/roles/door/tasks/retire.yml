---
- name: Look for the door's service
  ansible.builtin.stat:
    path: /etc/systemd/system/fanlight-door.service
  register: door_unit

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
      delegate_to: "{{ door_hub }}"
      when: not door_record.revoked | default(true)
      changed_when: true

- name: The service is gone, and cannot come back at boot
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop:
    - /etc/systemd/system/multi-user.target.wants/fanlight-door.service
    - /etc/systemd/system/fanlight-door.service
    - /etc/systemd/system/fanlight-.service.d
    - /usr/local/bin/fanlight

- name: Faces and secrets are overwritten
  ansible.builtin.command:
    cmd: find {{ item }} -type f -exec shred --force --iterations=1 --remove {} +
    removes: "{{ item }}"
  loop: [/var/lib/fanlight, /opt/fanlight/releases]

- name: The folders are gone
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: [/var/lib/fanlight, /opt/fanlight]

- name: Forget the service
  ansible.builtin.systemd_service:
    daemon_reload: true

- name: The card is told to discard its free blocks, if it is a kind that can
  ansible.builtin.shell: sync && fstrim --quiet-unsupported /
  changed_when: false
  failed_when: false
