---
- name: Ask how far the card is sealed
  ansible.builtin.import_tasks: ask_seal.yml

- name: A sealed card stays sealed
  ansible.builtin.assert:
    that: door_seal != 'none' or door_sealing == 'unsealed'
    fail_msg: This door is sealed. To run it unsealed, retire it first.
    quiet: true

# Before it is handed a key or a secret, since it may be a stolen card that has come back.
- name: Keep out a card that the hub has revoked
  when: door_hub != ''
  block:
    - name: Ask the hub which doors it has
      ansible.builtin.include_tasks: ask_hub.yml

    - name: Look for the door's token
      ansible.builtin.stat:
        path: /var/lib/fanlight/hub.json
        get_checksum: false
      register: door_token_file

    - name: A revoked door is not let in again until it has been wiped
      ansible.builtin.assert:
        that: not (door_record.revoked | default(false) and (door_token_file.stat.exists or door_sealing == 'locked'))
        fail_msg: The hub has revoked {{ door_name }}. Remove it from the inventory, or flash or retire it first.
        quiet: true

- name: Look for a Pi's boot configuration
  ansible.builtin.stat:
    path: /boot/firmware/config.txt
  register: door_boot_file

- name: Prepare the Pi
  ansible.builtin.include_tasks: pi.yml
  when: door_boot_file.stat.exists

- name: Seal the card before the new release's secrets reach it
  ansible.builtin.include_tasks: seal.yml
  when: door_seal != 'none'

- name: Install and start Fanlight
  ansible.builtin.import_role:
    name: fanlight
  vars:  # noqa: var-naming[no-role-prefix]
    fanlight_service: fanlight-door
    fanlight_port: "{{ door_port }}"
    fanlight_user_groups: [video, gpio]
    fanlight_role_settings: "{{ door_all_settings }}"
    fanlight_salt: "{{ door_key.stdout | default('') }}"

- name: Give the door an admin's password of its own
  ansible.builtin.import_tasks: admin.yml

- name: Join the hub
  ansible.builtin.include_tasks: join.yml
  when: door_hub != ''

- name: Bind the key of a door that the hub did not know before
  ansible.builtin.include_tasks: bind.yml
  when: door_seal == 'hub' and door_record.revoked | default(true)
