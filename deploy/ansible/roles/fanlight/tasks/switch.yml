---
# If the two differ, an earlier run was cut off in mid-switch, and its backup is the one that the good release can read.
- name: The data is backed up by the release that wrote it
  ansible.builtin.shell: rm -f {{ fanlight_backup }} && fanlight backup {{ fanlight_backup }}
  when: fanlight_good != '' and fanlight_current == fanlight_good
  changed_when: true

- name: The release is on the card before anything points to it
  ansible.builtin.command: sync --file-system {{ fanlight_release }}
  changed_when: false

- name: Try the release
  vars:
    fanlight_can_go_back: "{{ fanlight_good != '' and not fanlight_moved | default(false) }}"
  block:
    - name: Move a hub's data to PostgreSQL, if it is still in SQLite
      ansible.builtin.include_tasks: move_database.yml
      when: fanlight_has_postgres

    - name: Start it
      ansible.builtin.include_tasks: activate.yml
      vars:
        fanlight_wanted: "{{ fanlight_release }}"
        fanlight_restart: true

    - name: Note which start this is
      ansible.builtin.systemd_service:
        name: "{{ fanlight_service }}"
      register: fanlight_at_first

    - name: Wait for its health
      ansible.builtin.import_tasks: health.yml

    - name: Let it run
      ansible.builtin.wait_for:
        timeout: "{{ fanlight_trial_seconds }}"

    - name: Check its health again
      ansible.builtin.import_tasks: health.yml

    - name: It has not restarted meanwhile
      ansible.builtin.systemd_service:
        name: "{{ fanlight_service }}"
      register: fanlight_at_last
      failed_when: fanlight_at_last.status.InvocationID | default('') != fanlight_at_first.status.InvocationID

    - name: The release is the one to go back to from now on
      ansible.builtin.file:
        src: "{{ fanlight_release }}"
        dest: /opt/fanlight/good
        state: link
        follow: false
  rescue:
    - name: Read the service's log
      ansible.builtin.command: journalctl --unit {{ fanlight_service }} --lines 30 --output cat --no-pager
      register: fanlight_log
      changed_when: false

    # Before going back, which may fail for the same cause, such as a loose camera.
    - name: Say what went wrong
      ansible.builtin.debug:
        msg: "{{ [fanlight_health.content | default('')] + fanlight_log.stdout_lines }}"

    - name: Go back to the last good release
      ansible.builtin.include_tasks: roll_back.yml
      when: fanlight_can_go_back

    - name: Stop the rollout
      ansible.builtin.fail:
        msg: >-
          {{ 'The host is back on its last good release.' if fanlight_can_go_back else 'There is no release to go back to.' }}
          The new one was not healthy; its log is above.
