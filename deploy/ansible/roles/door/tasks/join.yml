---
- name: Ask the door which hub it has
  ansible.builtin.command: fanlight hub status --json
  register: door_status
  changed_when: false
  check_mode: false

- name: Bring the two into agreement
  vars:
    door_link: "{{ door_status.stdout | from_json }}"
  block:
    - name: A door that knows that it is revoked stays out, even if the hub has it under another name
      ansible.builtin.assert:
        that: not door_link.revoked | default(false)
        fail_msg: The hub has revoked {{ door_name }}. Remove it from the inventory, or flash or retire it first.
        quiet: true

    # It fails too if the hub has a new self-signed certificate, or was restored from before this door joined.
    - name: Try the link that the door has
      ansible.builtin.command: fanlight hub sync
      register: door_trial
      changed_when: false
      failed_when: false
      check_mode: false

    - name: Join
      when: door_trial.rc != 0 or door_link.door != door_name or door_link.url != door_hub_url
      block:
        - name: The hub invites the door
          ansible.builtin.command:
            argv: >-
              {{ ['fanlight', 'hub', 'doors', 'add', '--json', '--url', door_hub_url]
                 + door_groups | map('regex_replace', '^', '--group=') | list + ['--', door_name] }}
            expand_argument_vars: false
          delegate_to: "{{ door_hub }}"
          register: door_invitation
          changed_when: true
          no_log: true

        - name: The door accepts
          ansible.builtin.command:
            cmd: fanlight hub join
            stdin: "{{ (door_invitation.stdout | from_json).invitation }}"
          changed_when: true
          no_log: true

        - name: The door reaches the hub
          ansible.builtin.command: fanlight hub sync
          changed_when: true
      rescue:
        - name: Say why not, without the invitation
          ansible.builtin.fail:
            msg: "{{ ansible_failed_result.stderr | default('Could not join the hub.') }}"

    - name: The door takes its groups
      ansible.builtin.command:
        argv: "{{ ['fanlight', 'hub', 'doors', 'groups', '--', door_name] + door_groups }}"
        expand_argument_vars: false
      delegate_to: "{{ door_hub }}"
      when: door_record != {} and door_record.groups | symmetric_difference(door_groups | map('lower') | list or ['everyone']) | length > 0
      changed_when: true
