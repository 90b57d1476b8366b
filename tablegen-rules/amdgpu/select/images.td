// Images.

let Module = "select::images" in
def image_instruction : Action<(ins), "the image instruction for these operands on this GPU">;

def select_image : Selects<legal_image_forms, [Do<[], (image_instruction)>]>;
