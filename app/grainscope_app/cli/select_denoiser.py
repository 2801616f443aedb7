def select_denoiser() -> None:
    raise NotImplementedError
