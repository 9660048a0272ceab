---
- name: Check the inventory and build the wheel, before anything changes
  hosts: hubs:doors
  tasks:
    - name: Prepare the rollout
      ansible.builtin.import_role:
        name: fanlight
        tasks_from: prepare

    - name: Check a door's choices
      ansible.builtin.import_role:
        name: door
        tasks_from: prepare
      when: "'doors' in group_names"

    # A door that is switched off must not take the place of the first, trial door.
    - name: Note which doors answer
      ansible.builtin.group_by:
        key: answering_doors
      changed_when: false
      when: "'doors' in group_names"

- name: Roll out the hub
  hosts: hubs
  become: true
  gather_facts: false
  any_errors_fatal: true
  roles: [hub]

- name: Roll out the doors, and stop at the first batch with a failure
  hosts: answering_doors
  become: true
  gather_facts: false
  serial: "{{ door_batches | default([1, '25%']) }}"
  max_fail_percentage: 0
  roles: [door]
