"""The page that the Hub shows for this metric: its card."""

from pathlib import Path

import gradio as gr

with gr.Blocks(title="CCS") as page:
    gr.Markdown(Path(__file__).with_name("README.md").read_text(encoding="utf-8").split("---", 2)[2])

if __name__ == "__main__":
    page.launch()
