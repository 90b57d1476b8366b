// Images.

let Module = "legalize::images" in {
  def legalize_image : Action<(ins), "the access with its addresses and its data in whole registers">;
  def has_status : Predicate<(ins), "the load also gives a status">;
  def with_status : Function<(ins $x), "the dwords of $x and one more">;
  def split_status : Action<(ins $dst, $loaded), "$dst from the first dwords of $loaded, and the status from its last">;
}

def lower_image : Legalize<image_intrinsics, [Do<[], (legalize_image)>]>;
def legal_image : Legalize<legal_image_forms, [Legal<>]>;
