---
# A door without this mark may still have the password that the first release gave to every host.
- name: Look whether the door has been given its own password
  ansible.builtin.stat:
    path: /opt/fanlight/own-password
  register: door_password_mark

- name: Give the first admin a password that no other host has
  vars:
    door_accounts: "{{ fanlight_accounts.stdout_lines | map('from_json') }}"
    door_has_admin: "{{ 'admin' in door_accounts | map(attribute='role') }}"
    door_has_first_admin: "{{ fanlight_admin_name in door_accounts | map(attribute='name') }}"
    # The hub's accounts open the page of a door that has one.
    door_needs_admin: "{{ door_hub == '' or door_admin_password != '' }}"
  when: (door_needs_admin and not door_has_admin) or (door_has_first_admin and not door_password_mark.stat.exists)
  block:
    - name: Choose the password
      ansible.builtin.set_fact:
        door_password: "{{ door_admin_password or lookup('password', '/dev/null', chars=['ascii_letters', 'digits']) }}"
      no_log: true

    - name: This machine has a random one before the door does
      ansible.builtin.include_tasks: keep_secret.yml
      vars:
        door_secret_file: "{{ door_secrets_folder }}/{{ inventory_hostname }}.password"
        door_secret: "{{ door_password }}"
      when: door_admin_password == ''

    - name: The first admin has it
      ansible.builtin.command:
        argv: >-
          {{ ['fanlight', 'accounts'] + (['reset'] if door_has_first_admin else ['add', '--role=admin'])
             + ['--password-stdin', '--', fanlight_admin_name] }}
        stdin: "{{ door_password }}"
        expand_argument_vars: false
      changed_when: true
      no_log: true

- name: From now on the door's accounts are left alone
  ansible.builtin.copy:
    content: ""
    dest: /opt/fanlight/own-password
    mode: "0644"
