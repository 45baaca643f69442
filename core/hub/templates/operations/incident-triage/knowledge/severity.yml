critical_services: "{{ critical_services }}"
grades:
  SEV1: A critical service is down, or data is being lost or exposed.
  SEV2: A critical service is slow or fails for some users, or another service is down.
  SEV3: Users have a way round it, or are not affected yet.
