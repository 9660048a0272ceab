---
- name: The page has an admin
  ansible.builtin.command:
    argv: [fanlight, accounts, add, --role=admin, --password-stdin, --, "{{ fanlight_admin_name }}"]
    stdin: "{{ fanlight_admin_password }}"
    expand_argument_vars: false
  when: "'admin' not in fanlight_accounts.stdout_lines | map('from_json') | map(attribute='role')"
  changed_when: true
  no_log: true
