---
door_all_settings: >-
  {{ query('file', *(door_camera_profiles | map('regex_replace', '^(.+)$', fanlight_firmware ~ '/cameras/\1.toml')))
     | map('from_toml') | combine(fanlight_settings, door_settings, recursive=true) }}
door_key_file: "{{ door_secrets_folder }}/{{ inventory_hostname }}.key"
