test('onnx_cases', find_program('run'), args: regraft_onnx, timeout: 900)
