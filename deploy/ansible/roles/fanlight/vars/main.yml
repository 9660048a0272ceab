---
# The door or hub role gives fanlight_service, fanlight_port, fanlight_role_settings and fanlight_user_groups.
fanlight_firmware: "{{ fanlight_checkout }}/firmware"
fanlight_lock: "{{ fanlight_checkout }}/deploy/locks/{{ ansible_facts.distribution_release }}.txt"
fanlight_has_postgres: "{{ fanlight_all_settings.hub.database | default('', true) != '' }}"
fanlight_locks: "{{ [fanlight_lock] + ([fanlight_lock | regex_replace('[.]txt$', '-postgres.txt')] if fanlight_has_postgres else []) }}"
fanlight_units: ["{{ fanlight_service }}.service", fanlight-.service.d/common.conf]
fanlight_backup: /var/lib/fanlight/before-upgrade.zip
fanlight_wheel: "{{ fanlight_built.files[0] }}"

fanlight_page:
  host: 0.0.0.0
  port: "{{ fanlight_port | int }}"
  names: "{{ [ansible_host | default(inventory_hostname), inventory_hostname] | unique }}"
fanlight_tls:
  certificate: /opt/fanlight/current/page.crt
  key: /opt/fanlight/current/page.key
fanlight_all_settings: >-
  {{ {'page': fanlight_page | combine(fanlight_tls if fanlight_certificate else {})}
     | combine(fanlight_role_settings, {'expressions': {'enabled': fanlight_expressions}}, recursive=true) }}

fanlight_listening: "{{ fanlight_all_settings.page.host }}"
fanlight_health_url: >-
  {{ 'http' if fanlight_listening in ['127.0.0.1', 'localhost'] else 'https' }}://{{
     '127.0.0.1' if fanlight_listening in ['0.0.0.0', '::'] else fanlight_listening }}:{{
     fanlight_all_settings.page.port }}/healthz

# Both are named after what they hold, so nothing that is running is ever changed in place.
fanlight_venv: >-
  /opt/fanlight/venvs/{{ fanlight_wheel.path | basename | split('-') | reject('eq', 'fanlight') | first }}-{{
    ((fanlight_wheel.checksum ~ query('file', *fanlight_locks) | join) | hash('sha256'))[:12] }}
fanlight_release_files:
  settings.toml: "{{ fanlight_all_settings | to_toml }}"
  page.crt: "{{ fanlight_certificate }}"
  page.key: "{{ fanlight_key }}"
# The name can be read on a sealed card. Without the salt, a thief could test guesses at a password against it.
fanlight_release: >-
  /opt/fanlight/releases/{{
    ([fanlight_venv, fanlight_release_files, fanlight_salt | default(''),
      query('file', *(fanlight_units | map('regex_replace', '^', fanlight_firmware ~ '/systemd/')))]
     | to_json | hash('sha256'))[:12] }}
