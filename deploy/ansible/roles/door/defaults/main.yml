---
# The door's name at the hub, and the groups of people that it may name.
door_name: "{{ inventory_hostname }}"
door_groups: [everyone]

# Files of firmware/cameras, each laid over the one before.
door_camera_profiles: [standard]

# Any of docs/settings.md, laid over the profiles and fanlight_settings.
door_settings: {}

# More lines for config.txt, such as another maker's camera overlay.
door_boot_lines: []

# The inventory's hub, or '' for a door that stands alone, and its address as the door sees it.
door_hub: "{{ groups.hubs | default([]) | first | default('') }}"
door_hub_url: >-
  https://{{ hostvars[door_hub].ansible_host | default(door_hub) }}:{{ hostvars[door_hub].hub_port | default(8471) }}

door_port: 8470

# Let retire.yml wipe hits that no hub has.
door_discard_hits: false
