# The shipped classifier's last stage, on all the written dialogues and the finished reader's spans.
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
model_revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
init_from: runs/classifier-projected
output_dir: runs/classifier-continued
corpora: [risawoz, challenge, extra]
spans: runs/reader
edited_share: 0.15
num_train_epochs: 3
learning_rate: 5.0e-4
lora_r: 32
lora_alpha: 32
bf16: true
seed: 10
test_corpus: risawoz
