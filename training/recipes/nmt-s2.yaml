# S2: S1's mix four times, which dilutes the noisy ParaCrawl.
output_dir: runs/nmt-s2
corpora:
  - {source: data/wmt19/commoncrawl.en, target: data/wmt19/commoncrawl.de, weight: 4}
  - {source: data/wmt19/europarl.en, target: data/wmt19/europarl.de, weight: 4}
  - {source: data/wmt19/news-commentary.en, target: data/wmt19/news-commentary.de, weight: 16}
  - {source: data/wmt19/rapid.en, target: data/wmt19/rapid.de, weight: 4}
  - {source: data/wmt19/paracrawl.en, target: data/wmt19/paracrawl.de, weight: 1}
validation: {source: data/wmt19/newstest2014.en, target: data/wmt19/newstest2014.de}
enrich: false
source_language: en
target_language: de
subwords: 50000

# transformer-big
layers: 6
d_model: 1024
ffn_dim: 4096
attention_heads: 16
dropout: 0.1

# The paper does not state the rest; these are usual for this model.
max_steps: 300000
per_device_train_batch_size: 64
gradient_accumulation_steps: 8
learning_rate: 2.0e-4
lr_scheduler_type: inverse_sqrt
warmup_steps: 8000
adam_beta2: 0.998
adam_epsilon: 1.0e-9
label_smoothing_factor: 0.1
fp16: true
eval_strategy: steps
eval_steps: 5000
save_steps: 5000
save_total_limit: 5
logging_steps: 500
predict_with_generate: true
generation_num_beams: 4
dataset_num_proc: 8
ddp_find_unused_parameters: false
# The other processes wait while the first learns the subwords.
ddp_timeout: 86400
