---
- name: Install and start Fanlight
  ansible.builtin.import_role:
    name: fanlight
  vars:  # noqa: var-naming[no-role-prefix]
    fanlight_service: fanlight-hub
    fanlight_port: "{{ hub_port }}"
    fanlight_user_groups: []
    fanlight_role_settings: "{{ fanlight_settings | combine(hub_settings, recursive=true) }}"
