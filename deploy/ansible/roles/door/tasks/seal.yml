---
- name: The tools for sealing are installed
  ansible.builtin.apt:
    name: [clevis, e2fsprogs, fscrypt]
    install_recommends: false
    cache_valid_time: 86400
    lock_timeout: 600

- name: The program and the units that seal and open the card are installed
  ansible.builtin.import_tasks: install_seal.yml

- name: Ask again how far the card is sealed, since it may have rebooted
  ansible.builtin.import_tasks: ask_seal.yml

# So a door comes back even if its hub has lost its keys, or has a new address.
- name: This machine's copy of the key opens a door that is waiting
  ansible.builtin.command:
    cmd: fanlight-seal unlock
    stdin: "{{ lookup('file', door_key_file) }}"
  when: door_sealing == 'locked' and door_key_file is file
  changed_when: true
  failed_when: false
  no_log: true

- name: Wait for the hub or a stick to open it otherwise
  ansible.builtin.command: fanlight-seal status
  register: door_opening
  until: door_opening.stdout != 'locked'
  retries: "{{ fanlight_health_seconds | int // 3 }}"
  delay: 3
  when: door_sealing == 'locked'
  changed_when: false
  failed_when: false

- name: The door is open
  ansible.builtin.assert:
    that: door_opening.stdout | default('') != 'locked'
    fail_msg: The door is waiting for its key, and {{ door_key_file }} is missing or does not open it.
    quiet: true

- name: Get the key, and keep a copy of it off the card before anything is sealed with it
  block:
    - name: Get the key, which is new if the card is not sealed yet
      ansible.builtin.command: fanlight-seal key
      register: door_key
      changed_when: door_sealing == 'unsealed'
      check_mode: "{{ ansible_check_mode and door_sealing == 'unsealed' }}"
      no_log: true
  rescue:
    - name: Say why not
      ansible.builtin.fail:
        msg: "{{ door_key.stderr }}"

- name: This machine has the key, for a stick
  ansible.builtin.include_tasks: keep_secret.yml
  vars:
    door_secret_file: "{{ door_key_file }}"
    door_secret: "{{ door_key.stdout }}"

- name: Bind the key to a hub that knows the door already, so that a power cut from here on needs no stick
  ansible.builtin.include_tasks: bind.yml
  when: door_seal == 'hub' and not door_record.revoked | default(true)

- name: No hub opens a door that is for a stick alone
  ansible.builtin.command:
    cmd: fanlight-seal unbind
    removes: /etc/fanlight/key.jwe
  when: door_seal == 'stick'

- name: All that opens the card is on it
  ansible.builtin.command: sync --file-system /etc
  changed_when: false

# From this step on, a boot finishes the sealing by itself.
- name: The door knows its stick and its light
  ansible.builtin.copy:
    content: "{{ {'stick_file': door_key_file | basename, 'led_pin': door_all_settings.led.pin | default(none)} | to_json }}"
    dest: /etc/fanlight/seal.json
    mode: "0644"
    validate: sync %s  # or a power cut could leave it empty

- name: The card is opened at each boot
  ansible.builtin.systemd_service:
    name: unseal-fanlight
    enabled: true
    daemon_reload: true
  register: door_unsealing

- name: Seal the data and the secrets
  block:
    # A restart stops the door meanwhile, and starts it again even if this run is cut off.
    # systemd_service would turn it into a start, since the unit is not running.
    - name: The data and the secrets are sealed and open  # noqa: command-instead-of-module
      ansible.builtin.command: systemctl {{ 'start' if door_is_opening else 'restart' }} unseal-fanlight
      vars:
        door_is_opening: "{{ door_unsealing.status.ActiveState in ['active', 'activating'] }}"
      changed_when: not door_is_opening

    - name: Wait while a door that ran unsealed overwrites its free space  # noqa: command-instead-of-module
      ansible.builtin.shell: systemctl is-active --quiet unseal-fanlight && fanlight-seal status
      register: door_overwriting
      until: door_overwriting.stdout != 'converting'
      retries: 4320  # six hours
      delay: 5
      changed_when: false
  rescue:
    - name: Read the log of the sealing
      ansible.builtin.command: journalctl --unit unseal-fanlight --lines 10 --output cat --no-pager
      register: door_seal_log
      changed_when: false

    - name: Stop the rollout
      ansible.builtin.fail:
        msg: "{{ ['Sealing did not finish. Nothing is lost, and the next run carries on.'] + door_seal_log.stdout_lines }}"
