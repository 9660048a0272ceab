---
- name: Prepare the system
  ansible.builtin.import_tasks: system.yml

- name: Find the release in use, and the last that proved healthy
  ansible.builtin.stat:
    path: /opt/fanlight/{{ item }}
  loop: [current, good]
  register: fanlight_links

- name: Change to the new release
  vars:
    fanlight_current: "{{ fanlight_links.results[0].stat.lnk_target | default('') }}"
    fanlight_good: "{{ fanlight_links.results[1].stat.lnk_target | default('') }}"
  when: fanlight_current != fanlight_release or fanlight_good != fanlight_release
  block:
    - name: Install it beside the one in use
      ansible.builtin.include_tasks: install.yml

    - name: Switch to it
      ansible.builtin.include_tasks: switch.yml

- name: Keep the service as the release has it
  ansible.builtin.include_tasks: activate.yml
  vars:
    fanlight_wanted: "{{ fanlight_release }}"

- name: Check the service's health
  ansible.builtin.import_tasks: health.yml

- name: No copy of the data outlives the upgrade, since erasure would miss it
  ansible.builtin.file:
    path: "{{ fanlight_backup }}"
    state: absent

- name: List the page's accounts
  ansible.builtin.command: fanlight accounts list --json
  register: fanlight_accounts
  changed_when: false
  check_mode: false
