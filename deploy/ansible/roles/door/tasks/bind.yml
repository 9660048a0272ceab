---
- name: Ask whether the hub opens the door
  ansible.builtin.command: fanlight-seal hub
  register: door_binding
  changed_when: false
  check_mode: false

- name: The hub has a key for this card, and none for an earlier card of this name
  ansible.builtin.command:
    argv: "{{ ['fanlight-tang', 'advertise'] + ([] if (door_binding.stdout | from_json).url else ['--new']) + ['--', door_name] }}"
    expand_argument_vars: false
  delegate_to: "{{ door_hub }}"
  register: door_tang_key
  changed_when: door_tang_key.rc == 0 and (door_tang_key.stdout | from_json).is_new

- name: The door wraps its key, and tries that the hub unwraps it
  ansible.builtin.command:
    cmd: fanlight-seal bind
    stdin: "{{ door_tang_url }}\n{{ (door_tang_key.stdout | from_json).advertisement }}"
  when:
    - not ansible_check_mode
    - door_tang_key is changed or door_binding.stdout | from_json != dict(url=door_tang_url, opens=true)
  changed_when: true
