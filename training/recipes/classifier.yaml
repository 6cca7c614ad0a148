# The shipped classifier's first stage, on labelled spans. classifier-projected.yaml finishes it.
model_name_or_path: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
model_revision: e8f8c211226b894fcb81acc59f3b34ba3efd5f42
output_dir: runs/classifier
corpora: [risawoz, crosswoz, challenge, extra]
spans: labels
edited_share: 0.15
english_dialogues: 100
num_train_epochs: 10
learning_rate: 1.0e-3
lora_r: 32
lora_alpha: 32
bf16: true
