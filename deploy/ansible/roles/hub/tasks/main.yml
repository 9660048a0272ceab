---
- name: Install and start Fanlight
  ansible.builtin.import_role:
    name: fanlight
  vars:  # noqa: var-naming[no-role-prefix]
    fanlight_service: fanlight-hub
    fanlight_port: "{{ hub_port }}"
    fanlight_user_groups: []
    fanlight_role_settings: >-
      {{ fanlight_settings | combine(hub_settings, {'hub': {'database': hub_database}} if hub_database else {}, recursive=true) }}

- name: Give the hub its first admin
  ansible.builtin.import_tasks: admin.yml

- name: Serve the keys that open sealed doors
  ansible.builtin.import_tasks: tang.yml
