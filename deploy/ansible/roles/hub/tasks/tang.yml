---
# Not the package `tang`, which adds a server on port 80.
- name: Tang is installed
  ansible.builtin.apt:
    name: tang-common
    install_recommends: false
    lock_timeout: 600

- name: The command that keeps a key for each door is installed
  ansible.builtin.copy:
    src: "{{ fanlight_firmware }}/fanlight-tang"
    dest: /usr/local/sbin/fanlight-tang
    mode: "0755"

- name: Tang's units are installed
  ansible.builtin.copy:
    content: "{{ lookup('file', fanlight_firmware ~ '/systemd/' ~ item) | replace('=8472', '=' ~ hub_tang_port) }}\n"
    dest: /etc/systemd/system/{{ item }}
    mode: "0644"
  loop: [tang-fanlight.socket, tang-fanlight@.service, tang-fanlight-prune.service, tang-fanlight-prune.timer]
  register: hub_tang_units

- name: Tang answers, and forgets the key of a revoked door
  ansible.builtin.systemd_service:
    name: "{{ item }}"
    enabled: true
    daemon_reload: true
    state: "{{ 'restarted' if hub_tang_units is changed else 'started' }}"
  loop: [tang-fanlight.socket, tang-fanlight-prune.timer]
