# Every step of an experiment, small enough for a laptop. It shows that the steps work, and nothing else:
# a model of this size can neither translate Chinese nor judge.
#
#   ccs run recipes/small.yaml
#   ccs run recipes/small.yaml --base-url http://127.0.0.1:8000/v1    # with `transformers serve` running
format_version: 1
corpus: challenge
split: test
limit: 1  # Intervals need two dialogues or more.

systems:
  - reference: true
  - name: SmolLM2-135M
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    paradigm: [s2s, d2d]
    max_new_tokens: 24
    retries: 0

judges:
  - name: SmolLM2-135M
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    max_new_tokens: 24
    retries: 1
