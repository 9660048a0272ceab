---
- name: The service is healthy
  ansible.builtin.uri:
    url: "{{ fanlight_health_url }}"
    validate_certs: false  # asked from the host itself, under an address that the certificate need not name
    use_proxy: false
    return_content: true
    status_code: [200, 503]
  register: fanlight_health
  # An unlit hall answers 200. A covered lens does not, but it is no fault of the release's either.
  until: fanlight_health.status == 200 or fanlight_health.json.picture | default('') == 'covered'
  retries: "{{ fanlight_health_seconds | int // 3 }}"
  delay: 3
  check_mode: false
