memory: /tmp/recall-released/memory
model: none
