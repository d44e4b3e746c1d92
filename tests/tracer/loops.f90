! As loops.c. The list is printed as offsets from the array's first element.
program loops
  implicit none
  integer, parameter :: n = 3001, cells = 5000
  integer, allocatable :: list(:)
  real(8), allocatable :: s(:), t(:), x(:), y(:), points(:, :)
  real(4), allocatable :: single(:)
  integer :: i, step
  real :: r

  allocate (list(n), s(cells), t(cells), x(cells), y(cells), points(3, cells), single(cells))
  s = 1; t = 0; x = 1; y = 2; points = 1; single = 1
  do i = 1, n
    call random_number(r)
    list(i) = 10 + int(r*(cells - 10))
  end do
  print '(*(i0, 1x))', list - 1

  do step = 1, 3
    !$omp parallel do
    do i = 1, n
      t(i) = s(list(i))  ! gather
    end do
    !$omp parallel do
    do i = 1, n
      t(i) = x(list(i))*y(list(i))  ! fields
    end do
    !$omp parallel do
    do i = 1, n
      t(i) = sum(points(:, list(i)))  ! rows
    end do
    !$omp parallel do
    do i = 1, n
      t(list(i)) = t(list(i)) + s(i)  ! add
    end do
    !$omp parallel do
    do i = 1, n
      !$omp atomic  ! atomic
      t(list(i)) = t(list(i)) + s(i)
    end do
    t(1:n) = single(list)  ! section
    t = t + 2*s
  end do
  if (sum(t) < 0) stop 1
end program loops
