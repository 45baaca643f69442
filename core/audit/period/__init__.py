"""The report on a period of one project: gathering it, and writing it as Markdown, HTML or CSV."""
