"""The parts of PipelineSafeSelector."""
