---
# Leave out `hubs` for doors that stand alone.
hubs:
  hosts:
    hub:
      ansible_host: fanlight-hub.example.edu

doors:
  hosts:
    main-gate:
      ansible_host: main-gate.example.edu
    library:
      ansible_host: library-door.example.edu
      door_groups: [staff, students]
      door_camera_profiles: [wide, dim]
      door_settings:
        camera: {rotation: 180}
        led: {pin: 17}
