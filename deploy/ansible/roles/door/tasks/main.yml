---
- name: Look for a Pi's boot configuration
  ansible.builtin.stat:
    path: /boot/firmware/config.txt
  register: door_boot_file

- name: Prepare the Pi
  ansible.builtin.include_tasks: pi.yml
  when: door_boot_file.stat.exists

- name: Install and start Fanlight
  ansible.builtin.import_role:
    name: fanlight
  vars:  # noqa: var-naming[no-role-prefix]
    fanlight_service: fanlight-door
    fanlight_port: "{{ door_port }}"
    fanlight_user_groups: [video, gpio]
    fanlight_role_settings: >-
      {{ query('file', *(door_camera_profiles | map('regex_replace', '^(.+)$', fanlight_firmware ~ '/cameras/\1.toml')))
         | map('from_toml') | combine(fanlight_settings, door_settings, recursive=true) }}

- name: Join the hub
  ansible.builtin.include_tasks: join.yml
  when: door_hub != ''
