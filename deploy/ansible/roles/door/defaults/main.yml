---
# The door's name at the hub, and the groups of people that it may name.
door_name: "{{ inventory_hostname }}"
door_groups: [everyone]

# Files of firmware/cameras, each laid over the one before.
door_camera_profiles: [standard]

# Any of docs/settings.md, laid over the profiles and fanlight_settings.
door_settings: {}

# More lines for config.txt, such as another maker's camera overlay, which turns camera_auto_detect off.
door_boot_lines: []

# The inventory's hub, or '' for a door that stands alone, and its address as the door sees it.
door_hub: "{{ groups.hubs | default([]) | first | default('') }}"
door_hub_url: >-
  https://{{ hostvars[door_hub].ansible_host | default(door_hub) }}:{{ hostvars[door_hub].hub_port | default(8471) }}

door_port: 8470

# What opens the door's data at boot: hub (its Tang server, or a stick), stick (only a USB stick), or none (no seal).
# A door without a hub must say.
door_seal: "{{ 'hub' if door_hub else '' }}"
door_tang_url: >-
  http://{{ door_hub_url | urlsplit('netloc') | regex_replace(':[0-9]+$', '') }}:{{
    hostvars[door_hub].hub_tang_port | default(8472) }}

# The password of this door's first admin. Without one, a door with a hub gets no account, and any other a random one.
door_admin_password: ""

# Where this machine keeps each door's key and random password, as HOST.key and HOST.password.
door_secrets_folder: "{{ playbook_dir }}/secrets"

# Let retire.yml wipe hits that no hub has.
door_discard_hits: false
