"""Drawings that explain an idea, one module for each chapter's topic."""
