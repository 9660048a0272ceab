---
- name: The camera's and the status light's libraries are installed
  ansible.builtin.apt:
    name: [python3-picamera2, python3-gpiozero, python3-lgpio]
    install_recommends: false
    cache_valid_time: 86400
    lock_timeout: 600

- name: The folders for systemd's settings exist
  ansible.builtin.file:
    path: /etc/systemd/{{ item }}.conf.d
    state: directory
    mode: "0755"
  loop: [system, journald]

- name: The hardware watchdog is fed, and the journal spares the card
  ansible.builtin.copy:
    src: "{{ fanlight_firmware }}/systemd/{{ item.file }}"
    dest: /etc/systemd/{{ item.of }}.conf.d/50-fanlight.conf
    mode: "0644"
  loop:
    - {file: watchdog.conf, of: system}
    - {file: journal.conf, of: journald}
  notify: Reboot the door

- name: The boot configuration holds Fanlight's lines
  ansible.builtin.blockinfile:
    path: /boot/firmware/config.txt
    marker: "# {mark} Fanlight"
    block: "{{ lookup('file', fanlight_firmware ~ '/config.txt') | with_boot_lines(door_boot_lines) }}"
  notify: Reboot the door

- name: Keep memory and temporary files off the card
  ansible.builtin.import_tasks: memory.yml

- name: Reboot now if need be, so that the camera is there for the health check
  ansible.builtin.meta: flush_handlers

- name: Nothing swaps to the card
  ansible.builtin.shell: grep -shv -e ^Filename -e ^/dev/zram -e '^none$' /proc/swaps /sys/block/zram*/backing_dev
  register: door_swap
  changed_when: false
  failed_when: door_swap.stdout != ''

- name: The old swap file is gone
  ansible.builtin.file:
    path: /var/swap
    state: absent
