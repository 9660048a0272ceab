---
# ansible-playbook retire.yml -e door=NAME
- name: Retire a door and wipe its faces
  hosts: "{{ door | default('no-door-named') }}:&doors"
  become: true
  gather_facts: false
  tasks:
    - name: Retire the door
      ansible.builtin.import_role:
        name: door
        tasks_from: retire
