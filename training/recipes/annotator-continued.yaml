# The shipped annotator's second stage, on all the data. annotator_thresholds.py then sets its thresholds.
model_name_or_path: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
model_revision: e8f8c211226b894fcb81acc59f3b34ba3efd5f42
init_from: runs/annotator-first
output_dir: runs/annotator
num_train_epochs: 5
warmup_share: 0.03
learning_rate: 1.0e-3
lora_r: 32
lora_alpha: 32
bf16: true
english_share: 0.15
mudoco_dialogues: 30
seed: 10
