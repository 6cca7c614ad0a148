# The shipped classifier's second stage: the spans that the trained reader projects, as at scoring time.
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
model_revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
init_from: runs/classifier
output_dir: runs/classifier-projected
corpora: [risawoz, challenge, training/data/written/errands.jsonl]
spans: runs/reader-first
edited_share: 0.15
num_train_epochs: 3
learning_rate: 5.0e-4
lora_r: 32
lora_alpha: 32
bf16: true
