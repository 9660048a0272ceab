---
- name: Python and the system's NumPy are installed
  ansible.builtin.apt:
    # Without OpenBLAS, Debian's NumPy multiplies matrices with the slow reference code.
    name: [python3-venv, python3-numpy, libopenblas0-pthread]
    install_recommends: false
    cache_valid_time: 86400
    lock_timeout: 600

- name: The service's groups exist
  ansible.builtin.group:
    name: "{{ item }}"
    system: true
  loop: "{{ ['fanlight'] + fanlight_user_groups }}"

- name: The service has a user of its own
  ansible.builtin.user:
    name: fanlight
    group: fanlight
    groups: "{{ fanlight_user_groups }}"
    system: true
    home: /var/lib/fanlight
    create_home: false
    shell: /usr/sbin/nologin

- name: The folders exist, and only the service can read its data
  ansible.builtin.file:
    path: "{{ item.path }}"
    state: directory
    owner: "{{ item.owner | default('root') }}"
    group: "{{ item.group | default('root') }}"
    mode: "{{ item.mode | default('0755') }}"
  loop:
    - {path: /var/lib/fanlight, owner: fanlight, group: fanlight, mode: "0700"}
    - {path: /opt/fanlight, group: fanlight, mode: "0750"}
    - {path: /opt/fanlight/venvs}
    - {path: /opt/fanlight/releases}
    - {path: /etc/systemd/system/fanlight-.service.d}
  loop_control:
    label: "{{ item.path }}"

- name: The command runs as the service's user
  ansible.builtin.copy:
    src: "{{ fanlight_firmware }}/fanlight"
    dest: /usr/local/bin/fanlight
    mode: "0755"
