"""The notebook host: a widget's messages, which go through the kernel and need no port."""
