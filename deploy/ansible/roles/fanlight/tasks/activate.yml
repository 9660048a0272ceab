---
- name: The units are those of the release
  ansible.builtin.copy:
    remote_src: true
    src: "{{ fanlight_wanted }}/{{ item }}"
    dest: /etc/systemd/system/{{ item }}
    mode: "0644"
  loop: "{{ fanlight_units }}"
  register: fanlight_unit_files

- name: The release is the current one
  ansible.builtin.file:
    src: "{{ fanlight_wanted }}"
    dest: /opt/fanlight/current
    state: link
    follow: false

- name: The service runs, now and after each boot
  ansible.builtin.systemd_service:
    name: "{{ fanlight_service }}"
    enabled: true
    daemon_reload: true
    state: "{{ 'restarted' if fanlight_unit_files is changed or fanlight_restart | default(false) else 'started' }}"
