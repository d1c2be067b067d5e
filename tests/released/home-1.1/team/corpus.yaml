sources: [.]
memory: /tmp/recall-released/team-memory
index: /tmp/recall-released/team.db
redact: false
rerank: voyage
provider: {name: openai, url: "http://127.0.0.1:9/v1", model: small}
