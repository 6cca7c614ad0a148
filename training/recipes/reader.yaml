# The shipped reader's first stage, on part of the data. reader-continued.yaml finishes it.
model_name_or_path: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
model_revision: e8f8c211226b894fcb81acc59f3b34ba3efd5f42
output_dir: runs/reader-first
corpora: [risawoz, crosswoz, challenge, training/data/written/errands.jsonl]
num_train_epochs: 6
learning_rate: 1.0e-3
lora_r: 32
lora_alpha: 32
bf16: true
generated_edits: 6
renamed_share: 0.3
