# The small model of nmt_demo.py, which supplies the data.
subwords: 500
max_length: 32
layers: 1
d_model: 64
ffn_dim: 128
attention_heads: 4
dropout: 0.0
max_steps: 500
per_device_train_batch_size: 32
per_device_eval_batch_size: 128
learning_rate: 4.0e-3
warmup_steps: 30
logging_steps: 100
save_strategy: "no"
predict_with_generate: true
disable_tqdm: true
