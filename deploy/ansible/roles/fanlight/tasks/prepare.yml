---
- name: The site has said whether expressions are read
  ansible.builtin.assert:
    that: fanlight_expressions | default(none) is boolean
    fail_msg: Set fanlight_expressions to true or false, without quotes. A college or employer in the EU must say false.
    quiet: true

- name: The hub's first admin has a password
  ansible.builtin.assert:
    that: fanlight_admin_password | default('', true) is string and fanlight_admin_password | default('', true) | length >= 10
    fail_msg: Set fanlight_admin_password to text of 10 characters or more, from Vault.
    quiet: true
  when: "'hubs' in group_names"

- name: A certificate comes with its key
  ansible.builtin.assert:
    that: (fanlight_certificate == '') == (fanlight_key == '')
    fail_msg: Set both fanlight_certificate and fanlight_key, or neither.
    quiet: true

- name: There is one hub at most, and it is not a door
  ansible.builtin.assert:
    that:
      - groups.hubs | default([]) | length <= 1
      - not ('hubs' in group_names and 'doors' in group_names)
    fail_msg: List one host at most under hubs, and do not list it under doors too.
    quiet: true

- name: The system is one that the dependencies are locked for
  ansible.builtin.assert:
    that:
      - fanlight_lock is file
      - ansible_facts.architecture in ['aarch64', 'x86_64']
      # A 32-bit Pi OS may run a 64-bit kernel.
      - ansible_facts.userspace_bits == '64'
    fail_msg: Fanlight needs 64-bit Raspberry Pi OS or Debian, either Bookworm or Trixie.
    quiet: true

- name: The wheel is built once, on the control node
  delegate_to: localhost
  run_once: true  # noqa: run-once[task]
  become: false
  check_mode: false
  vars:
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  block:
    - name: Build the wheel
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, hatchling, build, --clean, --target=wheel, --directory=deploy/ansible/build]
        chdir: "{{ fanlight_checkout }}"
      changed_when: false

    - name: Find the wheel
      ansible.builtin.find:
        paths: "{{ fanlight_checkout }}/deploy/ansible/build"
        patterns: "*.whl"
        get_checksum: true
      register: fanlight_built
