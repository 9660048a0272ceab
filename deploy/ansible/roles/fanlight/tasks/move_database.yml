---
- name: Look for a SQLite database
  ansible.builtin.stat:
    path: /var/lib/fanlight/fanlight.db
    get_checksum: false
  register: fanlight_sqlite

- name: Move it
  when: fanlight_sqlite.stat.exists
  block:
    - name: The hub stops
      ansible.builtin.systemd_service:
        name: "{{ fanlight_service }}"
        state: stopped

    # First, so that the next run knows that this one was cut off.
    - name: The new release is the current one
      ansible.builtin.file:
        src: "{{ fanlight_release }}"
        dest: /opt/fanlight/current
        state: link
        follow: false

    - name: The data is in PostgreSQL, where no earlier release would find it
      ansible.builtin.shell: fanlight hub move-database && rm -f /opt/fanlight/good
      changed_when: true

    - name: Note that there is no way back
      ansible.builtin.set_fact:
        fanlight_moved: true
