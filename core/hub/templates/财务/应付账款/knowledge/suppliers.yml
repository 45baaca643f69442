# 名单之外的供应商，其发票一律挂起，交财务总监处理。
suppliers: "{{ suppliers }}"
