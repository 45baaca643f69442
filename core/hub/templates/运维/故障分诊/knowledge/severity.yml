critical_services: "{{ critical_services }}"
grades:
  SEV1: 关键服务不可用，或数据正在丢失、泄露。
  SEV2: 关键服务变慢或对部分用户不可用，或其他服务不可用。
  SEV3: 用户有办法绕过，或尚未受到影响。
