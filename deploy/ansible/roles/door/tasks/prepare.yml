---
- name: The site has said what opens the door's data
  ansible.builtin.assert:
    that: door_seal in ['stick', 'none'] or (door_seal == 'hub' and door_hub != '')
    fail_msg: >-
      Set door_seal to {{ 'hub, ' if door_hub else '' }}stick or none. With stick, the door needs a USB stick at each boot.
      With none, whoever takes its card can read every face on it.
    quiet: true

- name: A door's password is its own
  ansible.builtin.assert:
    that:
      - door_admin_password is string and door_admin_password | length >= 10
      - door_hub == '' or door_admin_password != hostvars[door_hub].fanlight_admin_password | default('')
      - groups.doors | map('extract', hostvars) | map(attribute='door_admin_password', default='')
        | select('eq', door_admin_password) | list | length <= 1
    fail_msg: Set door_admin_password to text of 10 characters or more that no other host has, or leave it out.
    quiet: true
  when: door_admin_password != ''
