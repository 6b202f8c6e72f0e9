"""Logs written by the code of Tsitos 2022 and its successors, read into ordinary sessions."""
