---
- name: List the hub's doors
  ansible.builtin.command: fanlight hub doors list --all --json
  delegate_to: "{{ door_hub }}"
  register: door_list
  changed_when: false
  check_mode: false

- name: Find this door among them
  ansible.builtin.set_fact:
    door_record: "{{ door_list.stdout_lines | map('from_json') | selectattr('door', 'eq', door_name) | first | default({}) }}"
