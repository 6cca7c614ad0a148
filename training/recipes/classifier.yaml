# The shipped classifier's first stage, on labelled spans. classifier-projected.yaml goes on from it.
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
model_revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
output_dir: runs/classifier
corpora: [risawoz, crosswoz, challenge, training/data/written/errands.jsonl]
spans: labels
edited_share: 0.15
english_dialogues: 100
num_train_epochs: 3
learning_rate: 1.0e-3
lora_r: 32
lora_alpha: 32
bf16: true
