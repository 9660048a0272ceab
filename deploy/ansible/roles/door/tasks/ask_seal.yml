---
- name: Ask the door about its seal
  ansible.builtin.shell: if [ -e /etc/fanlight/seal.json ]; then fanlight-seal status; else echo unsealed; fi
  register: door_seal_status
  changed_when: false
  check_mode: false

- name: Note whether it is unsealed, locked, converting or sealed
  ansible.builtin.set_fact:
    door_sealing: "{{ door_seal_status.stdout }}"
