from .double_buffered import multiply_double_buffered as multiply_pipelined

__all__ = ["multiply_pipelined"]
