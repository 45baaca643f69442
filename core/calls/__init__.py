"""The record of calls and waivers, and all SQL on them."""
