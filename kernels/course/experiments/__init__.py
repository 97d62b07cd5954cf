"""Measurements too long for a notebook cell, one module for each chapter's topic."""
